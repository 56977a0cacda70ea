package tools

func querySet() []*Tool {
	return []*Tool{}
}
