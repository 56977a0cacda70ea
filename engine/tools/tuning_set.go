package tools

func tuningSet() []*Tool {
	return []*Tool{}
}
