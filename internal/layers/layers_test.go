package layers

import (
	"os/exec"
	"strings"
	"testing"
)

const module = "github.com/howdah-mr/howdah/"

// order lists the packages from the top down. A package may import those after it. A name
// stands for the packages below it too, unless they are listed themselves.
var order = strings.Fields(`
	bench examples scripts internal/clustertest internal/layers
	cmd internal/cli internal/doctor
	hive mapreduce
	internal/sql/driver
	internal/platform internal/web
	internal/sql/compile internal/sql/optimize internal/sql/bind internal/sql/syntax
	internal/sql/exec internal/sql/function internal/sql/plan
	internal/streaming
	internal/catalog
	internal/job
	internal/runner/yarn internal/runner/local
	internal/schedule
	internal/task
	internal/history internal/fsshell
	internal/shuffle internal/split internal/commit
	internal/format internal/codec
	internal/fs/hdfs internal/hadoop internal/fs
	internal/jobspec internal/vector internal/javatext internal/jsontext internal/bytesearch internal/types internal/memory internal/cores internal/conf
`)

// rank returns the position in order of the longest name that covers pkg, or -1.
func rank(pkg string) int {
	best := -1
	for i, name := range order {
		if strings.HasPrefix(pkg+"/", name+"/") && (best < 0 || len(name) > len(order[best])) {
			best = i
		}
	}
	return best
}

func TestImportsPointDown(t *testing.T) {
	listing, err := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, module+"...").Output()
	if err != nil {
		t.Fatalf("go list: %v", err)
	}
	for line := range strings.Lines(string(listing)) {
		names := strings.Fields(line)
		pkg := strings.TrimPrefix(names[0], module)
		if rank(pkg) < 0 {
			t.Errorf("%s has no place in the order of packages", pkg)
		}
		for _, name := range names[1:] {
			if imported, ours := strings.CutPrefix(name, module); ours && rank(imported) >= 0 && rank(imported) < rank(pkg) {
				t.Errorf("%s imports %s, which lies above it", pkg, imported)
			}
		}
	}
}
