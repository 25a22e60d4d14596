"""The canvas: devices, pages, panels, marks and their styles."""
