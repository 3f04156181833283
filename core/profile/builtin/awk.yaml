description: awk, of which some versions know no --help
programs: [awk, mawk, gawk]
help: [-W usage]
