// Streams three rows through labelmeter, then reads a device's snapshot, given in hexadecimal.
package main

// #cgo pkg-config: labelmeter
// #include <labelmeter.h>
// #include <stdlib.h>
import "C"

import (
	"encoding/hex"
	"fmt"
	"log"
	"os"
	"unsafe"
)

func check(status C.labelmeter_status) {
	if status != C.LABELMETER_OK {
		log.Fatal(C.GoString(C.labelmeter_status_message(status)))
	}
}

// printMetrics prints each metric that the evaluator has a value for.
func printMetrics(source string, evaluator *C.labelmeter_evaluator) {
	var info C.labelmeter_metric_info
	for i := C.size_t(0); C.labelmeter_describe_metric(i, &info, C.sizeof_labelmeter_metric_info) == C.LABELMETER_OK; i++ {
		var value C.double
		if C.labelmeter_value(evaluator, info.metric, &value) == C.LABELMETER_OK {
			fmt.Println(source, C.GoString(info.name), value)
		}
	}
}

func stream() {
	const labels = 4
	truth := [][labels]C.uint8_t{{1, 0, 1, 0}, {0, 1, 0, 0}, {0, 0, 1, 1}}
	scores := [][labels]C.float{{.9, .6, .4, .1}, {.2, .8, .3, .1}, {.7, .2, .6, .5}}

	var size C.size_t
	var evaluator *C.labelmeter_evaluator
	check(C.labelmeter_evaluator_size(labels, nil, &size))
	// cgo lets no pointer to an opaque C type point into Go's heap.
	memory := C.malloc(size)
	defer C.free(memory)
	check(C.labelmeter_init(memory, size, labels, nil, &evaluator))
	for row := range truth {
		check(C.labelmeter_update_f32(evaluator, &truth[row][0], &scores[row][0], 1))
	}
	printMetrics("stream", evaluator)
}

func load(snapshot []byte) {
	bytes, length := unsafe.Pointer(unsafe.SliceData(snapshot)), C.size_t(len(snapshot))
	var size C.size_t
	var evaluator *C.labelmeter_evaluator
	check(C.labelmeter_load_size(bytes, length, &size))
	memory := C.malloc(size)
	defer C.free(memory)
	check(C.labelmeter_load(memory, size, bytes, length, &evaluator))
	printMetrics("device", evaluator)
}

func main() {
	stream()
	for _, text := range os.Args[1:] {
		snapshot, err := hex.DecodeString(text)
		if err != nil {
			log.Fatal(err)
		}
		load(snapshot)
	}
}
