package spool

import "testing"

func TestABusyUserLosesOnlyTheirOwnOutputs(t *testing.T) {
	var s Spool
	defer s.Close()
	keep := func(user string) string {
		o := s.NewOutput(user)
		_, _ = o.Stdout.Write([]byte("text"))
		id, err := o.Keep()
		if err != nil {
			t.Fatal(err)
		}
		return id
	}
	quiet := keep("quiet")
	first := keep("busy")
	for range maxOutputs {
		keep("busy")
	}
	if _, err := s.Find("quiet", quiet); err != nil {
		t.Error(err)
	}
	if _, err := s.Find("busy", first); err == nil {
		t.Error("nothing was dropped")
	}
}
