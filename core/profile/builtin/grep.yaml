description: grep, for which finding nothing is no failure
programs: [grep, egrep, fgrep, zgrep]
ok_exit: [1]
everyday:
  - --recursive --line-number --ignore-case --extended-regexp --invert-match --count --include --context
