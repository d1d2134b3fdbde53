package warehouse

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/user"
	"path"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"github.com/howdah-mr/howdah/internal/fs"
)

// An outcome tells Lock what to do next.
type outcome uint8

const (
	settled       outcome = iota
	needExclusive         // an intent waits, and only a lone holder may finish it
	lockAgain             // the directory may have moved or changed
)

// settle deals with whatever dead processes left in dir, which the statement has just locked.
func (w *Work) settle(ctx context.Context, dir fs.Path, mode Mode) (outcome, error) {
	// A change that moves or drops dir itself keeps its intent in the parent.
	if parent := dir.Dir(); parent != dir && w.Holds(parent) == 0 {
		if pending, err := w.concerns(ctx, parent, dir); err != nil {
			return 0, err
		} else if pending {
			return lockAgain, w.settleFirst(ctx, dir, parent)
		}
	}
	entries, err := controlEntries(dir)
	if err != nil || len(entries) == 0 {
		return settled, err
	}
	for _, entry := range entries {
		switch path.Ext(entry.Name) {
		case pointerSuffix:
			return lockAgain, w.followPointer(ctx, dir, entry.Path)
		case intentSuffix:
			if mode != Exclusive {
				return needExclusive, nil
			}
			if err := w.finish(ctx, entry); err != nil {
				return 0, fmt.Errorf("finish the interrupted change that %s describes: %w", entry.Path, err)
			}
			return lockAgain, nil
		}
	}
	w.sweepAll(entries)
	return settled, nil
}

// sweepAll clears the entries of a control directory of what nobody needs.
func (w *Work) sweepAll(entries []fs.Entry) {
	for _, entry := range entries {
		if entry.IsDir && (w.spare == nil || w.spare.Dir != entry.Path) {
			w.sweep(entry)
			_ = entry.Path.Dir().Remove() // only if it is empty
		}
	}
}

// controlEntries returns what sessions have put in dir's control directory. Others may keep things
// there too, which must never be swept away: a user may well call howdah's home ~/.howdah.
func controlEntries(dir fs.Path) ([]fs.Entry, error) {
	entries, err := dir.Join(controlDir).List()
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return nil, nil
	}
	return slices.DeleteFunc(entries, func(e fs.Entry) bool { return !startsWithNewName(e.Name) }), err
}

// concerns reports whether an intent in parent touches dir. In passing it tidies up after dead processes there.
func (w *Work) concerns(ctx context.Context, parent, dir fs.Path) (bool, error) {
	entries, err := controlEntries(parent)
	if errors.Is(err, fs.ErrPermission) {
		return false, nil
	}
	w.sweepAll(entries)
	for _, entry := range entries {
		if path.Ext(entry.Name) != intentSuffix {
			continue
		}
		in, err := w.readIntent(entry.Path)
		if err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, fs.ErrPermission) {
			return false, fmt.Errorf("read %s: %w", entry.Path, err)
		}
		if in != nil && slices.ContainsFunc(in.paths(), dir.Contains) {
			return true, nil
		}
		if f, err := w.flockStaging(stagingOf(entry.Path)); err == nil {
			f.Close()
			w.settleInPassing(ctx, parent)
		}
	}
	return false, err
}

// settleInPassing settles a directory that the statement does not need, unless that would take a wait.
func (w *Work) settleInPassing(ctx context.Context, dir fs.Path) {
	ctx, cancel := context.WithTimeout(ctx, patience/10)
	defer cancel()
	_ = w.Lock(ctx, dir, Shared) // whoever needs it gets the error
	w.Unlock(dir)
}

func stagingOf(intent fs.Path) fs.Path {
	return fs.Path{FS: intent.FS, Name: strings.TrimSuffix(intent.Name, intentSuffix)}
}

// settleFirst lets go of dir and settles other.
func (w *Work) settleFirst(ctx context.Context, dir, other fs.Path) error {
	w.Unlock(dir)
	if w.Holds(other) != 0 {
		return nil
	}
	defer w.Unlock(other)
	return w.Lock(ctx, other, Shared)
}

func (w *Work) followPointer(ctx context.Context, dir, pointer fs.Path) error {
	name, err := pointer.ReadFile()
	if err == nil && len(name) > 0 {
		var other fs.Path
		if other, err = w.Files.Resolve(string(name)); err == nil {
			err = w.settleIfPending(ctx, dir, other, strings.TrimSuffix(pointer.Base(), pointerSuffix))
		}
	}
	if err == nil {
		err = pointer.Remove()
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil // another reader was first
	}
	return err
}

func (w *Work) settleIfPending(ctx context.Context, dir, other fs.Path, staging string) error {
	if pending, err := other.Join(controlDir, staging+intentSuffix).Exists(); err != nil || !pending {
		return err
	}
	return w.settleFirst(ctx, dir, other)
}

// finish carries out an intent whose owner is gone.
func (w *Work) finish(ctx context.Context, file fs.Entry) error {
	in, err := w.readIntent(file.Path)
	if err != nil {
		return err
	}
	if in != nil {
		if err := in.checkAuthority(file.Owner); err != nil {
			return err
		}
		if err := w.redo(context.WithoutCancel(ctx), in); err != nil {
			return err
		}
		if err := in.dropMovedLeases(file.Path); err != nil {
			return err
		}
		w.Warn("Finished an interrupted change to " + in.origin.String())
	}
	if err := removeIntent(file.Path); err != nil {
		return err
	}
	_ = w.removeStaging(stagingOf(file.Path)) // or else a later sweep does
	return nil
}

// checkAuthority keeps another user, who can write to one directory, from directing our rights at others.
func (in *intent) checkAuthority(owner string) error {
	if owner == in.origin.FS.User() || owner == processOwner() {
		return nil
	}
	inside := !slices.ContainsFunc(in.paths(), func(p fs.Path) bool { return !in.origin.Contains(p) })
	for _, e := range in.edits {
		_, _, name := fs.SplitURI(e.table.Location)
		inside = inside && in.origin.Contains(fs.Path{FS: in.origin.FS, Name: path.Clean(name)})
	}
	if !inside {
		return fmt.Errorf("it reaches outside %s, so only %s, who began it, may finish it, by using the table", in.origin, owner)
	}
	return nil
}

func (w *Work) redo(ctx context.Context, in *intent) error {
	if err := in.makeDirs(); err != nil {
		return err
	}
	for _, s := range in.steps {
		if err := errors.Join(w.CheckLeases(), s.redo()); err != nil {
			return err
		}
	}
	if err := in.syncSteps(); err != nil {
		return err
	}
	for _, e := range in.edits {
		if err := e.redo(ctx, w.Warehouse); err != nil {
			return err
		}
	}
	return w.fillTrash(in.trash)
}

// processOwner names the owner of the local files that we make, which HADOOP_USER_NAME does not change.
func processOwner() string {
	if current, err := user.Current(); err == nil {
		return current.Username
	}
	return strconv.Itoa(os.Getuid())
}
