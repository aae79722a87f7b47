"""The ground: its heights and maps on the GPU, the choice of its triangles, their depth, and the walls."""
