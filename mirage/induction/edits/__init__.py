"""The edit search: compiled annealing over a table of rules, on a small working set of examples."""
