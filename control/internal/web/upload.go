package web

import (
	"crypto/sha256"
	"errors"
	"hash"
	"io"
	"net/http"
	"net/url"

	"waypost/control/internal/caller"
	"waypost/control/internal/transfer"
	"waypost/shared/fault"
)

const maxUpload = transfer.MaxImportBytes + maxForm

// upload is the file of a form. It is read as it arrives, so it must be the form's last field.
type upload struct {
	name    string
	content io.Reader
	hash    hash.Hash
	// body is what content is read from. Until upload is called it holds a form's usual limits.
	body *uploadBody
	// err is why the form has no file.
	err error
}

type uploadBody struct{ io.Reader }

// readUpToFile reads the fields of a multipart form into PostForm, and stops at its file.
func (x *request) readUpToFile() (err error) {
	if x.r.ContentLength > maxUpload {
		return &http.MaxBytesError{Limit: maxUpload}
	}
	whole := x.r.Body
	x.file.body = &uploadBody{io.LimitReader(whole, maxForm)}
	x.r.Body = io.NopCloser(x.file.body)
	parts, err := x.r.MultipartReader()
	if x.r.Body = whole; err != nil {
		return err
	}
	x.r.PostForm = url.Values{}
	for {
		part, err := parts.NextPart()
		if err != nil {
			return err
		}
		if part.FormName() == "file" {
			x.file.name, x.file.hash = part.FileName(), sha256.New()
			x.file.content = io.TeeReader(part, x.file.hash)
			return nil
		}
		value, err := io.ReadAll(part)
		if err != nil {
			return err
		}
		x.r.PostForm.Add(part.FormName(), string(value))
	}
}

// upload returns the form's field "file", and gives the client the time to send it.
func (x *request) upload() (io.Reader, error) {
	if x.file.content == nil {
		return nil, uploadFault(x.file.err)
	}
	if _, begun := x.file.body.Reader.(caller.Transfer); !begun {
		x.file.body.Reader = caller.NewTransfer(x.w, http.MaxBytesReader(x.w, x.r.Body, maxUpload))
	}
	return x.file.content, nil
}

// fileHash reads the rest of the upload, if there is one, and returns the hash of all of it.
func (x *request) fileHash() ([]byte, error) {
	if x.file.content == nil {
		return nil, nil
	}
	file, err := x.upload()
	if err == nil {
		_, err = io.Copy(io.Discard, file)
	}
	return x.file.hash.Sum(nil), err
}

func uploadFault(err error) error {
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return fault.New(fault.TooLarge, "A file holds at most %d MiB. Split it, and import each part.", transfer.MaxImportBytes>>20).On("file")
	}
	return fault.Invalid("file", "The file did not arrive whole. Choose it and send it again.")
}
