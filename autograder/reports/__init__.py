"""Views of the book: CSV files, HTML pages and terminal output."""
