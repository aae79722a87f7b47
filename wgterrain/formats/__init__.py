"""Files in and out: a folder for each family of formats, and the safe writing that they share."""
