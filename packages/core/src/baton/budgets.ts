/** Budgets in UTF-8 bytes. Below the least, the labels alone could leave no room for the last request. */
export const BUDGETS = { whole: { usual: 8000, least: 1500 }, brief: { usual: 1000, least: 600 } };
