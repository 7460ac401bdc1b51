"""A synthetic study to try the plugin on."""
