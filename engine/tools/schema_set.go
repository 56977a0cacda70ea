package tools

func schemaSet() []*Tool {
	return []*Tool{
		listDatabasesTool(),
		searchDatabasesTool(),
	}
}

// Resources returns the resources.
func Resources() []Resource { return nil }

// Prompts returns the prompts.
func Prompts() []Prompt { return nil }
