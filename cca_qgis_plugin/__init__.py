"""Everything but the toolbox: lifecycle, dialog, layers, report and statistics."""
