export const escapeRegExp = (literal: string) => literal.replace(/[$()*+.?[\\\]^{|}]/g, '\\$&');
