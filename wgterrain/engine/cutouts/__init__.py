"""Plants and props. Nothing here is imported for a scene that has neither.

system.py     the scene's flocks, their labels, and the order of a frame
plants.py     a species: how far it shows, and the compute passes that scatter it
lattices.py   which cells of the seeded lattices a camera needs
props.py      the copies of one mesh
flock.py      what both fill and draw: instances, lists and indirect draws
models.py     a shape's buffers and textures
impostors.py  pictures of a mesh that stand for it far away
cascades.py   the sun's shadow maps near the camera
bare_ground.py  which pixels are left for the ground's material
canopy.py     the shade of woods beyond those maps
"""
