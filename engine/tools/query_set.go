package tools

func querySet() []*Tool {
	return []*Tool{
		validateQueryTool(),
		executeQueryTool(),
		getResultTool(),
		readResultChunkTool(),
	}
}
