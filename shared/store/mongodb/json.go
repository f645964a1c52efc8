package mongodb

import (
	"fmt"
	"slices"
	"strconv"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/x/bsonx/bsoncore"
)

// appendJSON undoes fromJSON. Every lookup in the catalog pays for that, so the driver's
// general encoder gets only the documents that appendPlain cannot write.
func appendJSON(dst []byte, document bson.Raw) ([]byte, error) {
	if plain, ok := appendPlain(dst, bsoncore.Value{Type: bsoncore.TypeEmbeddedDocument, Data: document}); ok {
		return plain, nil
	}
	object, err := bson.MarshalExtJSON(document, false, false)
	if err != nil {
		return nil, fmt.Errorf("reading a document: %w", err)
	}
	return append(dst, object...), nil
}

// appendPlain writes documents and arrays of whole numbers, booleans and texts that need no escapes.
func appendPlain(dst []byte, v bsoncore.Value) (_ []byte, ok bool) {
	switch v.Type {
	case bsoncore.TypeString:
		const lengthSize = 4
		if len(v.Data) <= lengthSize {
			return nil, false
		}
		return appendText(dst, v.Data[lengthSize:len(v.Data)-1])
	case bsoncore.TypeInt32, bsoncore.TypeInt64:
		n, ok := v.AsInt64OK()
		return strconv.AppendInt(dst, n, 10), ok
	case bsoncore.TypeBoolean:
		b, ok := v.BooleanOK()
		return strconv.AppendBool(dst, b), ok
	case bsoncore.TypeEmbeddedDocument:
		dst, ok = appendElements(append(dst, '{'), v.Data, true)
		return append(dst, '}'), ok
	case bsoncore.TypeArray:
		dst, ok = appendElements(append(dst, '['), v.Data, false)
		return append(dst, ']'), ok
	}
	return nil, false
}

func appendElements(dst, document []byte, named bool) ([]byte, bool) {
	_, rest, ok := bsoncore.ReadLength(document)
	for first := true; ok && len(rest) > 1; first = false {
		var element bsoncore.Element
		if element, rest, ok = bsoncore.ReadElement(rest); !ok {
			break
		}
		if !first {
			dst = append(dst, ',')
		}
		if named {
			if dst, ok = appendText(dst, element.KeyBytes()); !ok {
				break
			}
			dst = append(dst, ':')
		}
		dst, ok = appendPlain(dst, element.Value())
	}
	return dst, ok
}

func appendText(dst, text []byte) ([]byte, bool) {
	if slices.ContainsFunc(text, func(b byte) bool { return b < ' ' || b == '"' || b == '\\' }) {
		return nil, false
	}
	return append(append(append(dst, '"'), text...), '"'), true
}
