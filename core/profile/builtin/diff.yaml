description: diff and cmp, for which a difference is no failure
programs: [diff, cmp, diff3]
ok_exit: [1]
