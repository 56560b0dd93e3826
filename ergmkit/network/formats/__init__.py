"""One reader for each file format that describes a whole network."""
