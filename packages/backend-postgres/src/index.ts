export { completeUrl } from './address.ts';
export { Administration, type AuditEntry, type ServerStatus } from './admin/administration.ts';
export type { Member } from './admin/members.ts';
export type { Expired } from './admin/retention.ts';
export type { Tenant } from './admin/tenants.ts';
export { type ConnectOptions, connectToTeam } from './member.ts';
