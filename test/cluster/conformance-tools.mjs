// A stdio MCP server with the tools that the conformance suite calls.
import { Server } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';

const text = { type: 'text', text: 'Some words' };
const image = { type: 'image', mimeType: 'image/png', data: 'iVBORw0KGgo=' };
const resource = {
  type: 'resource',
  resource: { uri: 'test://note', mimeType: 'text/plain', text: 'A note' },
};

const RESULTS = {
  test_simple_text: { content: [text] },
  test_image_content: { content: [image] },
  test_audio_content: { content: [{ type: 'audio', mimeType: 'audio/wav', data: 'UklGRg==' }] },
  test_embedded_resource: { content: [resource] },
  test_multiple_content_types: { content: [text, image, resource] },
  test_error_handling: { content: [text], isError: true },
};

const tools = [
  ...Object.keys(RESULTS).map((name) => ({ name, description: name, inputSchema: { type: 'object' } })),
  {
    name: 'json_schema_2020_12_tool',
    description: 'Takes an address',
    inputSchema: {
      $schema: 'https://json-schema.org/draft/2020-12/schema',
      type: 'object',
      $defs: { address: { type: 'object', properties: { city: { type: 'string' } } } },
      properties: { address: { $ref: '#/$defs/address' } },
      additionalProperties: false,
    },
  },
];

serveStdio(() => {
  const server = new Server({ name: 'suite', version: '1' }, { capabilities: { tools: {} } });
  server.setRequestHandler('tools/list', () => ({ tools }));
  server.setRequestHandler('tools/call', ({ params }) => RESULTS[params.name]);
  return server;
});
