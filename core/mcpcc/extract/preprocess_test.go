package extract

import "testing"

func TestSystemHeadersGoAndTheirMacrosStay(t *testing.T) {
	const text = `# 0 "a.c"
# 1 "/usr/include/getopt.h" 1 3 4
# 1 "/usr/include/bits/1 2.h" 1 3 4
int inner;
# 2 "/usr/include/getopt.h" 2 3 4
int outer;
# 2 "a.c" 2
# 1 "own 3.h" 1
int own;
# 3 "a.c" 2
{"name",
# 3 "a.c" 3 4
1
# 3 "a.c"
}
`
	if got := string(withoutSystemHeaders([]byte(text))); got != "int own;\n{\"name\",\n1\n}\n" {
		t.Error(got)
	}
}
