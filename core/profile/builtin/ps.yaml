description: The programs that list processes
programs: [ps, pgrep, pidof, pkill, pstree, top]
caveat: Unless /proc is granted, it sees only the call's own processes.
