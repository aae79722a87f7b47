"""Real places from tile servers and GeoTIFFs. No other code opens a connection.

`fetching` finds the place (`places`) and opens a source for each layer (`providers`). A source (`tiles` or
`geotiffs`) gives any block of a local `grid`, from chunks that come through the one `client`.
"""
