package config

// LoadOffline is Load for a command that connects to nothing, and so needs no password. If only the variables of
// passwords and connection strings are missing, it succeeds, and Unconnectable holds what Load would have said.
func LoadOffline(options Options) (*Config, error) {
	cfg, err := Load(options)
	if err == nil {
		return cfg, nil
	}
	options.standIns = true
	cfg, other := Load(options)
	if other != nil {
		return nil, err
	}
	cfg.Unconnectable = err
	return cfg, nil
}

// standIn replaces each variable of a secret that is not set, where the document allows that. If the variable is all
// of the text, the result is whole.
func (d *document) standIn(text, whole string) string {
	if !d.standIns {
		return text
	}
	var replaced []byte
	for rest := text; rest != ""; {
		name, length := variableAt(rest)
		switch _, set := lookup(name); {
		case name == "" || set:
			length = max(length, 1)
			replaced = append(replaced, rest[:length]...)
		case length == len(text):
			return whole
		default:
			replaced = append(replaced, "unset"...)
		}
		rest = rest[length:]
	}
	return string(replaced)
}
