package local

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/howdah-mr/howdah/internal/fs"
	localfs "github.com/howdah-mr/howdah/internal/fs/local"
	"github.com/howdah-mr/howdah/internal/jobspec"
	"github.com/howdah-mr/howdah/internal/task"
)

// A filesDir is the directory of a job's shipped files, or "" if it has none.
type filesDir string

func (d filesDir) remove() {
	if d != "" {
		os.RemoveAll(string(d))
	}
}

// ship puts the job's files in a new directory, as a NodeManager would.
func ship(env task.Env, spec *jobspec.Spec) (filesDir, error) {
	if len(spec.Files) == 0 {
		return "", nil
	}
	dir, err := env.MakeTempDir(string(spec.ID))
	if err != nil {
		return "", err
	}
	if dir, err = filepath.Abs(dir); err != nil {
		return "", err
	}
	for _, f := range spec.Files {
		if err := shipFile(env.FS, f, filepath.Join(dir, f.Name)); err != nil {
			filesDir(dir).remove()
			return "", fmt.Errorf("ship %s: %w", f.Path, err)
		}
	}
	return filesDir(dir), nil
}

// shipFile links to a local file, copies any other, and unpacks an archive.
func shipFile(files *fs.Resolver, f jobspec.File, target string) error {
	source, err := files.Resolve(f.Path)
	if err != nil {
		return err
	}
	if f.Archive {
		if unpack := unpackerFor(source.Name); unpack != nil {
			return unpackInto(target, source, unpack)
		}
		// Like Hadoop, put what is not an archive after all in the directory as it is.
		if err := os.Mkdir(target, 0o755); err != nil {
			return err
		}
		target = filepath.Join(target, source.Base())
	}
	if name, ok := source.Local(); ok {
		return os.Symlink(name, target)
	}
	return fs.Copy(source, localfs.Path(target))
}
