package lessons

import "lockstock/internal/teach/lab"

// show lists the code of a mistake or of a fix. A test holds each marked line against the step that it sends.
func show(excerpts ...lab.Excerpt) lab.Listing { return lab.Listing{Excerpts: excerpts} }

// shipped is an excerpt of the service, and own is one of this package. The mark can be empty.
func shipped(path, name, mark string) lab.Excerpt {
	return lab.Excerpt{Path: path, Name: name, Mark: mark}
}
func own(name, mark string) lab.Excerpt { return shipped("teach/lab/lessons", name, mark) }

// The excerpts that several lessons show.
var (
	blindWrite   = own("takeStock", "UPDATE {skus}")
	versionCheck = shipped("stock", "Optimistic.Guard", "version = ?")
	askForLock   = shipped("stock", "Locked.Guard", "s.lock(ctx")
)

// strategyCode shows a strategy that a student has added too, if its file has its name.
func strategyCode(strategy string) lab.Listing {
	switch strategy {
	case "pessimistic":
		return show(shipped("stock", "Pessimistic.Guard", "{for_update}")).At(by("bob", saying("FROM skus", anyStep)))
	case "atomic":
		return show(shipped("stock", "Atomic.Guard", "available >= ?"))
	case "optimistic":
		return show(versionCheck)
	}
	added := shipped("stock/"+strategy+".go", "Guard", "")
	if _, err := added.Source(); err == nil {
		return show(added)
	}
	return show(askForLock)
}
