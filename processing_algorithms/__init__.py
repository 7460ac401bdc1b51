"""The toolbox: the provider, one thin file for each algorithm, and the shipped model."""
