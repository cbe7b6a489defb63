package scratch

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/gofrs/flock"

	"lockstock/internal/config"
)

const (
	folderPrefix = "lockstock-"
	lockFile     = "owner.lock"
	ownedFile    = "owned" // made once the lock is held, so that a folder that is still being made never looks abandoned
	markerPrefix = "data-on-"
	sqliteFile   = "shop.db"
)

// A folder is this machine's record of a shop. Its owner holds a lock on a file in it, which the system
// releases when the process ends. It has a marker file for each server on which the shop may have data.
type folder struct {
	id, path string
	lock     *flock.Flock
}

func folderOf(id string) *folder {
	path := filepath.Join(os.TempDir(), folderPrefix+id)
	return &folder{id, path, flock.New(filepath.Join(path, lockFile), flock.SetFlag(os.O_RDWR))} // locking never makes the file
}

// marker is named by a digest, because an address holds a password.
func (s dataServer) marker() string { return markerPrefix + s.name + "-" + digest(s.address) }

func makeFolder(id string, servers []dataServer) (*folder, error) {
	f := folderOf(id)
	if err := os.Mkdir(f.path, 0o700); err != nil {
		return nil, err
	}
	err := errors.Join(f.create(lockFile), f.lock.Lock())
	for _, server := range servers {
		err = errors.Join(err, f.create(server.marker()))
	}
	if err = errors.Join(err, f.create(ownedFile)); err != nil {
		return nil, errors.Join(err, f.remove())
	}
	return f, nil
}

func (f *folder) create(name string) error {
	return os.WriteFile(filepath.Join(f.path, name), nil, 0o600)
}

func (f *folder) has(name string) bool {
	_, err := os.Stat(filepath.Join(f.path, name))
	return err == nil
}

// takeOver locks the folder if its owner has gone, and reports whether it did.
func (f *folder) takeOver() bool {
	if !f.has(ownedFile) {
		return false
	}
	locked, _ := f.lock.TryLock() // it fails for another user's folder, or one that has just been removed
	return locked
}

// inUse reports whether the shop has a folder on this machine, and another run holds its lock.
func (f *folder) inUse() bool {
	if f.takeOver() {
		return f.lock.Unlock() != nil
	}
	_, err := os.Stat(f.path)
	return err == nil
}

// removeShop deletes the shop's data on those of its servers that the settings name, and unlocks the folder.
// The folder stays for as long as any server has data left.
func (f *folder) removeShop(ctx context.Context, settings config.Settings) error {
	servers := slices.DeleteFunc(serversOf(settings), func(s dataServer) bool { return !f.has(s.marker()) })
	errs := make([]error, len(servers))
	var removing sync.WaitGroup
	for i, server := range servers {
		removing.Go(func() {
			if errs[i] = server.remove(ctx, optionsOf(settings, f.id)); errs[i] == nil {
				errs[i] = os.Remove(filepath.Join(f.path, server.marker()))
			}
		})
	}
	removing.Wait()

	files, _ := os.ReadDir(f.path) // a folder that has gone has no files
	dataLeft := false
	for _, file := range files {
		if dataLeft = dataLeft || strings.HasPrefix(file.Name(), markerPrefix); strings.HasPrefix(file.Name(), sqliteFile) {
			errs = append(errs, os.Remove(filepath.Join(f.path, file.Name())))
		}
	}
	if dataLeft {
		return errors.Join(append(errs, f.lock.Unlock())...)
	}
	return errors.Join(append(errs, f.remove())...)
}

// remove unlocks first, since Windows cannot delete a file that is open.
func (f *folder) remove() error {
	_ = os.Remove(filepath.Join(f.path, ownedFile)) // from now on no sweep takes it over
	return errors.Join(f.lock.Unlock(), os.RemoveAll(f.path))
}
