package probe

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"io"
	"net/http"
)

const maxBodyBytes = 8 << 20

var errTooLarge = errors.New("the reply is larger than 8 MiB")

// readBody reads a small body at once, and a large one as the lease allows.
func readBody(ctx context.Context, response *http.Response, room *lease) ([]byte, error) {
	body, limit, err := unpacked(response)
	if err != nil {
		return nil, err
	}
	content, err := io.ReadAll(io.LimitReader(body, chunkBytes+1))
	if err == nil && len(content) > chunkBytes {
		content, err = readLarge(ctx, content, body, limit, room)
	}
	return bytes.TrimPrefix(content, []byte("\xef\xbb\xbf")), err
}

// unpacked also unpacks gzip that the transport did not ask for, or that came without its header. limit is the most that may be read.
func unpacked(response *http.Response) (body io.Reader, limit int64, err error) {
	buffered := bufio.NewReaderSize(response.Body, 512)
	switch magic, err := buffered.Peek(2); {
	case err != nil && !errors.Is(err, io.EOF):
		return nil, 0, err
	case string(magic) == "\x1f\x8b":
		body, err = gzip.NewReader(buffered)
		return body, maxBodyBytes, err
	case response.ContentLength > 0:
		return buffered, min(response.ContentLength, maxBodyBytes), nil
	}
	return buffered, maxBodyBytes, nil
}

// readLarge reads in chunks, so that a reply that stalls holds only what has come.
func readLarge(ctx context.Context, start []byte, rest io.Reader, limit int64, room *lease) ([]byte, error) {
	chunks, size := [][]byte{start}, int64(len(start))
	for ended := false; !ended; {
		var chunk []byte
		var readErr error
		if err := room.readChunk(ctx, size, limit, func() { chunk, readErr = fill(rest, make([]byte, chunkBytes)) }); err != nil {
			return nil, err
		}
		chunks, size, ended = append(chunks, chunk), size+int64(len(chunk)), errors.Is(readErr, io.EOF)
		switch {
		case size > maxBodyBytes:
			return nil, errTooLarge
		case readErr != nil && !ended:
			return nil, readErr
		}
	}
	if err := room.decode(ctx, size); err != nil {
		return nil, err
	}
	return bytes.Join(chunks, nil), nil
}

// fill is io.ReadFull, except that a short last chunk can be told from a body that was cut off.
func fill(from io.Reader, buffer []byte) (_ []byte, err error) {
	filled := 0
	for filled < len(buffer) && err == nil {
		var count int
		count, err = from.Read(buffer[filled:])
		filled += count
	}
	return buffer[:filled], err
}
