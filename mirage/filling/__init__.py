"""Completing the columns of a partly filled table.

`columns` finds the columns to fill, and `inputs` those that each is made from, by `trials` if need be. A `form` is
one such column as examples and open rows. The `pipeline` learns its `rules`, `answers` the rows, and may put
`questions` to the user.
`edits` turns the answers into cells of the column's `kind`, and `frames` puts them in a data frame.
The marks beside a column let a later run tell its own guesses from what the user wrote. Every reader of a table
must do that, so `marks` and `guesses` are in `mirage.corpus`.
"""
