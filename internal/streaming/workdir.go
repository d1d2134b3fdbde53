package streaming

import (
	"errors"
	"os"
	"path/filepath"
	"sync"

	"github.com/howdah-mr/howdah/internal/task"
)

// workDirs lends each running command a working directory.
//
// A local job that ships nothing runs in the submitter's directory, as under Hadoop's local runner.
// Any other was written for a cluster, where a command has its directory to itself and may keep
// scratch files in it. So it gets one of links to the shipped files and, in a local job, to all
// else in the submitter's directory.
type workDirs struct {
	showParent bool // a command names a file above the submitter's directory

	mu        sync.Mutex
	all, free []string
}

func (w *workDirs) acquire(t *task.Context) (dir string, release func(), err error) {
	local := t.ID.Job.IsLocal()
	if local && t.FilesDir == "" {
		return "", func() {}, nil
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if last := len(w.free) - 1; last >= 0 {
		dir, w.free = w.free[last], w.free[:last]
	} else if dir, err = w.make(t, local); err != nil {
		return "", nil, err
	}
	return dir, func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		w.free = append(w.free, dir)
	}, nil
}

func (w *workDirs) make(t *task.Context, local bool) (string, error) {
	dir, err := t.MakeTempDir("work")
	if err != nil {
		return "", err
	}
	w.all = append(w.all, dir)
	if local && w.showParent {
		if err := linkEntries("..", dir); err != nil {
			return "", err
		}
		if dir, err = os.MkdirTemp(dir, "work"); err != nil {
			return "", err
		}
	}
	if t.FilesDir != "" {
		if err := linkEntries(t.FilesDir, dir); err != nil {
			return "", err
		}
	}
	if local {
		err = linkEntries(".", dir)
	}
	return dir, err
}

// linkEntries gives dir a link to each entry of source whose name is still free.
func linkEntries(source, dir string) error {
	source, err := filepath.Abs(source)
	if err != nil {
		return err
	}
	entries, err := os.ReadDir(source)
	for _, entry := range entries {
		if err := os.Symlink(filepath.Join(source, entry.Name()), filepath.Join(dir, entry.Name())); err != nil && !errors.Is(err, os.ErrExist) {
			return err
		}
	}
	return err
}

func (w *workDirs) close() (err error) {
	for _, dir := range w.all {
		err = errors.Join(err, os.RemoveAll(dir))
	}
	return err
}
