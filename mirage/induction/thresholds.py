"""The sizes and shares that mean the same to every method."""

# Examples.
HANDFUL = 10  # so few that each is taken to be right
FEW = 40  # from which weights can be learned well, and a check on a part of them means something
MANY = 80  # among which a method that explains next to none has nothing to find
GLANCED = 60  # that show whether a way of reading the corpus is worth a closer look
SURVEYED = 300  # that show its habits
STUDIED = 500  # that show its rarer habits too
LARGE = 3000  # in more, held-out examples have new words anyway, and add little to a second training

# Shares of the examples.
WRONG_LABELS = 0.02  # that may be wrong in any corpus
HOPELESS = 0.1  # right, below which more search or checking is not worth its time
USUALLY = 0.8  # that show a habit, from which it is worth a closer look
GOOD = 0.8  # explained, from which rules do the work and another way of reading is not tried
SETTLED = 0.92  # right, from which more search is seldom worth its time
NEARLY_ALL = 0.95  # that must show a habit for it to count as the corpus's own
BARELY_SHORT = 0.99  # explained, with which a grammar counts as fitting

UNCHECKED = 0.8  # of an example's worth, which it loses if some rule rests on it alone
STEM = 4  # letters that two forms of one word share
