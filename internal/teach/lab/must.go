package lab

// A lesson should read as its story, so its code does not pass errors up by hand.
// An error unwinds from Must to the nearest try, and never leaves the package as a panic.
type failure struct{ error }

// Must ends the run, or the actor's program, with the error.
func Must(err error) {
	if err != nil {
		panic(failure{err})
	}
}

// Get is [Must] for a call that returns a value.
func Get[T any](value T, err error) T {
	Must(err)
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
