"""Delimited tables, as programs write them and as spreadsheets save them.

`head` looks at the first lines, `layout` decides which column is which, and `reading` reads all rows.
"""
