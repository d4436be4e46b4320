"""A program on a line or on columns, in another language: SQL, a spreadsheet formula, or a few lines of Python.

`program.py` recognises such a grammar. For SQL and formulas, `lowering.py` turns it into the few primitives of
`terms.py`, which `sql.py` and `formula.py` spell. `python.py` writes its calls directly, with the
idioms of `python_idioms.py`, `python_numbers.py` and `python_dates.py`.
"""
