"""The same work as the plugin's steps, done the usual way with other tools."""
