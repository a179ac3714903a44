import { AllCommunityModule, ModuleRegistry, createGrid } from 'ag-grid-community';
import { CITIES, PEOPLE, SIZES } from './shared/choices.js';
import { changed, drafted, main } from './shared/report.js';

ModuleRegistry.registerModules([AllCommunityModule]);
main.innerHTML = '<div style="grid-column: 1 / -1; height: 420px"></div>';
const rowData = CITIES.map((city, n) => ({
  city,
  owner: PEOPLE[n % PEOPLE.length],
  size: SIZES[n % SIZES.length],
  quantity: 10 + 7 * n,
}));

createGrid(main.firstChild, {
  rowData,
  columnDefs: [
    { field: 'city', filter: true },
    { field: 'owner', editable: true },
    { field: 'size', editable: true, cellEditor: 'agSelectCellEditor', cellEditorParams: { values: SIZES } },
    { field: 'quantity', editable: true },
  ],
  rowSelection: { mode: 'multiRow' },
  pagination: true,
  paginationPageSize: 5,
  paginationPageSizeSelector: [5, 10],
  onCellValueChanged: ({ data, colDef, newValue }) => changed(colDef.field, [data.city, newValue]),
  onSelectionChanged: ({ api }) => changed('selection', api.getSelectedRows().map((row) => row.city)),
  onSortChanged: ({ api }) => changed('order', api.getState().sort?.sortModel),
  onFilterChanged: ({ api }) => drafted('filter', api.getFilterModel()),
});
