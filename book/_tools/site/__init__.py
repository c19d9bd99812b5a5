"""The Sphinx extensions, each named for what it adds. _config.yml lists them."""
