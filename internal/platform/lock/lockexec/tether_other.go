//go:build unix && !linux

package lockexec

import "syscall"

// Only Linux can be told to kill a process group when this process dies.
type tether struct{}

func (tether) prepare(*syscall.SysProcAttr) {}
func (tether) tie(int) error                { return nil }
func (tether) untie()                       {}
