package supervisor

import (
	"os/exec"
	"testing"
)

func TestOnlyALimitThatIsExceededIsReported(t *testing.T) {
	child := exec.CommandContext(t.Context(), "cat")
	input, err := child.StdinPipe()
	if err != nil || child.Start() != nil {
		t.Fatal("cat did not start")
	}
	defer func() { _, _ = input.Close(), child.Wait() }()
	for processes, want := range map[int64]bool{0: true, 1: false} {
		if over, err := (Limits{Processes: processes, Memory: 1 << 40}).exceeded(); (over != nil) != want || err != nil {
			t.Errorf("with a limit of %d: got %v, %v", processes, over, err)
		}
	}
}
