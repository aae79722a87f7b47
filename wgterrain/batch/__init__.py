"""The headless uses: stills, video, data sets, a cluster and mesh export."""
