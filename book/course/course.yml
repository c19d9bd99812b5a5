title: From record to guarantee
lecturer:
term:
year: 2026  # changes the numbers in the sets and the exams

# Each is a file in lectures/, with its date, as in "1: 2027-01-12". Delete a line to leave it out.
lectures:
  1:   # a record's promise
  2:   # the gap
  3:   # the logarithm
  4:   # the paper's main theorem
  5:   # in practice
  6:   # lower bounds
  7:   # the best constant
  8:   # descent
  9:   # the note's main theorem
  10:  # certificates and fast rates
  11:  # the standard tools

# As in "hw2: {due: 2027-02-26, drop: [5, 7]}". Delete a line to leave a set out.
sets:
  hw1:
  hw2:
  hw3:
  hw4:
  lab1:
  lab2:
  lab3:  # it needs only lectures 1 to 6, so it can go before lab2
