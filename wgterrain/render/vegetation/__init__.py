"""Plants and props. Nothing here is imported for a scene that has neither.

cutouts.py         the scene's batches and their labels
passes.py          their part of a frame
plants.py          a species: how far it shows, and the dispatches that scatter it
natives.py         the species of builtin:native, which native_kinds.py lists for each biome
lattices.py        which cells of the seeded lattices a camera needs
numbers.py         the number of each plant, for the array `instance`
props.py           the copies of one mesh
instance_batch.py  what both fill and draw: instances, lists and indirect draws
shapes.py          a card or a mesh; models.py has its buffers and textures
impostors.py       baked pictures of a mesh, which stand for it far away
cascades.py        the sun's shadow maps near the camera
canopy.py          the shade of woods beyond those maps
"""
