"""The evaluation dialog and the library installer."""
