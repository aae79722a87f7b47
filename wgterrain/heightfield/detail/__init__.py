"""Invented relief between the samples.

invention.py  the two things that a field asks of it
patterns.py   the seamless pictures of gullies, crags and lumps that it is made of
surface.py    its height anywhere: the twin of wgsl/terrain/detail/surface.wgsl
bounds.py     how far it can be from a triangle, by place and by size
rays.py       where rays meet it
mesh.py       a mesh of it, within a vertical error
"""
