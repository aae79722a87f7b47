"""Draws a scene. Each folder is a feature, with its shaders in the folder of the same name in wgsl/.

Features never import each other. They share the records of bindings.py, which the driver hands round.

renderer.py   the public class
stills.py     frames with no window: read-back, supersampling and posters
driver.py     the one driver of a frame
gpu_scene.py  each feature's part of a scene, kept in step with it
passes.py     a frame's passes, in their order
"""
