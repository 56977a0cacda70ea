package fault

// Abort is what a deeply recursive pass, such as a parser, panics with to give up. It never leaves that package.
type Abort struct{ Err error }

// Catch, when deferred, turns an Abort into the function's error. Any other panic goes on.
func Catch(err *error) {
	switch r := recover().(type) {
	case nil:
	case Abort:
		*err = r.Err
	default:
		panic(r)
	}
}
