package tdstest

import (
	"math"
	"strings"
)

// cursor reads a client's message from the front. The client is the real driver, so lengths are trusted.
type cursor []byte

func (c *cursor) take(n int) []byte {
	b := (*c)[:n]
	*c = (*c)[n:]
	return b
}

func (c *cursor) uint8() int  { return int(c.take(1)[0]) }
func (c *cursor) uint16() int { return int(le.Uint16(c.take(2))) }
func (c *cursor) uint32() int { return int(le.Uint32(c.take(4))) }

func parseRequest(m message) Request {
	request := Request{Reset: m.reset}
	c := cursor(m.data[le.Uint32(m.data):]) // past the headers
	if m.kind != packetRPC {
		request.SQL = utf16Text(c)
		return request
	}
	if length := c.uint16(); length == unlimited {
		c.uint16() // the procedure is given by number
	} else {
		c.take(2 * length)
	}
	c.uint16() // options
	request.Parameters = map[string]any{}
	for position := 0; len(c) > 0; position++ {
		name := utf16Text(c.take(2 * c.uint8()))
		c.uint8() // status
		switch value := c.parameter(); position {
		case 0:
			request.SQL, _ = value.(string)
		case 1:
			request.Declarations, _ = value.(string)
		default:
			if name == "" { // given by position
				declaration := strings.Split(request.Declarations, ",@")[position-2]
				name = "@" + strings.TrimPrefix(strings.Fields(declaration)[0], "@")
			}
			request.Parameters[name] = value
		}
	}
	return request
}

func (c *cursor) parameter() any {
	wireType := c.uint8()
	switch wireType {
	case typeNull:
		return nil
	case typeText, typeBinary:
		return c.longParameter(wireType == typeText)
	case typeDate: // has neither a size nor a scale
	default:
		c.uint8()
	}
	data := c.take(c.uint8())
	if len(data) == 0 {
		return nil
	}
	var padded [8]byte
	copy(padded[:], data)
	bits, unused := le.Uint64(padded[:]), 64-8*len(data)
	switch wireType {
	case typeBit:
		return bits != 0
	case typeInt:
		return int64(bits<<unused) >> unused
	case typeFloat:
		return math.Float64frombits(bits)
	}
	return data
}

func (c *cursor) longParameter(isText bool) any {
	size := c.uint16()
	if isText {
		c.take(5) // collation
	}
	data := []byte{}
	if size == unlimited {
		if le.Uint64(c.take(8)) == nullChunked {
			return nil
		}
		for n := c.uint32(); n > 0; n = c.uint32() {
			data = append(data, c.take(n)...)
		}
	} else if n := c.uint16(); n == unlimited {
		return nil
	} else {
		data = c.take(n)
	}
	if isText {
		return utf16Text(data)
	}
	return data
}

// parseLogin reads a LOGIN7 message, and reports whether it asks for an Entra ID login.
func parseLogin(data []byte) (login Login, entra bool) {
	field := func(at, unit int) []byte {
		return data[le.Uint16(data[at:]):][:unit*int(le.Uint16(data[at+2:]))]
	}
	password := field(44, 2)
	for i, b := range password {
		b ^= 0xA5
		password[i] = b<<4 | b>>4
	}
	const readOnlyIntent, hasExtension = 0x20, 0x10
	return Login{
		User:        utf16Text(field(40, 2)),
		Password:    utf16Text(password),
		Application: utf16Text(field(48, 2)),
		Database:    utf16Text(field(68, 2)),
		SSPI:        field(78, 1),
		ReadOnly:    data[26]&readOnlyIntent != 0,
	}, data[27]&hasExtension != 0
}
