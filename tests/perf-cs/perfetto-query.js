// SPDX-License-Identifier: GPL-2.0-only
// Loads a trace into Perfetto's own engine, the one behind its viewer, and prints
// the rows of queries that each select one column of text.
//
// usage: node perfetto-query.js ENGINE-DIRECTORY TRACE QUERY...
'use strict';
const fs = require('fs');
const vm = require('vm');

const [directory, trace, ...queries] = process.argv.slice(2);
const APPEND = 1, FINALIZE = 2, QUERY = 3;

const varint = n => n < 128 ? [n] : [n % 128 + 128, ...varint(Math.floor(n / 128))];
const number = (field, n) => Buffer.from([...varint(field * 8), ...varint(n)]);
const bytes = (field, body) =>
	Buffer.concat([Buffer.from([...varint(field * 8 + 2), ...varint(body.length)]), body]);

// All the values of one field that holds bytes.
function fields(message, wanted) {
	const found = [];
	let at = 0;
	const read = () => message[at] < 128 ? message[at++] : message[at++] - 128 + 128 * read();

	while (at < message.length) {
		const tag = read(), value = read();

		if (tag % 8 === 2 && tag >> 3 === wanted)
			found.push(message.subarray(at, at + value));
		at += tag % 8 === 2 ? value : 0;
	}
	return found;
}

// The engine expects to be a web worker.
const worker = {
	console, TextDecoder, Uint8Array, performance, setTimeout, crypto,
	importScripts() {},
	location: { href: '' },
	XMLHttpRequest: class {
		open(method, name) {
			this.response = fs.readFileSync(`${directory}/${name}`);
		}
		send() {}
	},
};
worker.self = worker;
vm.runInNewContext(fs.readFileSync(`${directory}/engine_bundle.js`, 'utf8'), worker);

let replies = [], sequence = 0;
const port = { postMessage: data => replies.push(Buffer.from(data)) };

function request(method, ...body) {
	replies = [];
	port.onmessage({
		data: bytes(1, Buffer.concat([number(1, sequence++), number(2, method), ...body])),
	});
	return fields(Buffer.concat(replies), 1);
}

function run() {
	request(APPEND, bytes(101, fs.readFileSync(trace)));
	request(FINALIZE);
	for (const query of queries) {
		for (const result of request(QUERY, bytes(103, bytes(1, Buffer.from(query))))
			.flatMap(reply => fields(reply, 203))) {
			for (const error of fields(result, 2))
				throw new Error(error.toString());
			for (const cells of fields(result, 3).flatMap(batch => fields(batch, 5)))
				process.stdout.write(cells.toString().replaceAll('\0', '\n'));
		}
	}
}

worker.onmessage({ data: port });
// It has finished starting when nothing is left to wait for.
process.once('beforeExit', run);
