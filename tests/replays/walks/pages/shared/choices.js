export const CITIES = ['Amsterdam', 'Berlin', 'Bern', 'Dublin', 'Lisbon', 'Madrid', 'Oslo', 'Paris'];
export const COLOURS = ['Amber', 'Blue', 'Green', 'Lilac', 'Red'];
export const SIZES = ['Small', 'Medium', 'Large'];
export const PEOPLE = ['Alice', 'Bernd', 'Carla', 'Dmitri'];

export const asOptions = (labels) => labels.map((label) => ({ label, value: label.toLowerCase() }));
export const asMarkup = (labels) => labels.map((label) => `<option>${label}</option>`).join('');
