#define AT(channel) texture(channel, pixel / iResolution.xy)
