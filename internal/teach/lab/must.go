package lab

// A lesson should read as its story, so its code does not pass errors up by hand.
// An error unwinds from must to the nearest try, and never leaves the package as a panic.
type failure struct{ error }

func must(err error) {
	if err != nil {
		panic(failure{err})
	}
}

func got[T any](value T, err error) T {
	must(err)
	return value
}

func try(work func()) (err error) {
	defer func() {
		switch reason := recover().(type) {
		case nil:
		case failure:
			err = reason.error
		default:
			panic(reason)
		}
	}()
	work()
	return nil
}
