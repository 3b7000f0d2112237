"""The project's only decoder and encoder. Importing the package itself loads no codec."""
